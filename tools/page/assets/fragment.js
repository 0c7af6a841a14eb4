// The URL's fragment says where the reader is: #step=12, or #cell=3&step=12.

/**
 * @param {"step" | "cell"} name
 * @returns {number | null} an index from 0
 */
export function readFragment(name) {
  const number = Number(new URLSearchParams(location.hash.slice(1)).get(name));
  return Number.isInteger(number) && number > 0 ? number - 1 : null;
}

/**
 * @param {"step" | "cell"} name
 * @param {number} index
 */
export function writeFragment(name, index) {
  const fields = new URLSearchParams(location.hash.slice(1));
  fields.set(name, String(index + 1));
  try {
    history.replaceState(null, "", `#${fields}`);
  } catch {
    // A sandboxed frame may not change its address. The page works without.
  }
}
