/** Shows the title of the page. */
export function start() {
  document.body.append(document.title);
}
