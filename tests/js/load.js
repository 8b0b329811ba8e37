let loads = 0;

/**
 * Load a module of static/ afresh, as a new page would. tsc does not follow the import.
 * @param {string} path
 * @returns {Promise<any>}
 */
export function load(path) {
  return import(`../../static/${path}?${++loads}`);
}
