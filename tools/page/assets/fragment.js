// The URL's fragment says where the reader is: #step=12, #cell=3&step=12, or #a=1&b=3&step=12.

/** @typedef {"step" | "cell" | "a" | "b"} Field */

/**
 * @param {Field} name
 * @returns {number | null} an index from 0
 */
export function readFragment(name) {
  const number = Number(new URLSearchParams(location.hash.slice(1)).get(name));
  return Number.isInteger(number) && number > 0 ? number - 1 : null;
}

/**
 * @param {Field} name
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
