// The files to check are listed once, in tsconfig.json. tsc knows the browser's global names.
const { files } = require("./tsconfig.json");

module.exports = [
  { ignores: ["**/*.*", ...files.map((file) => `!${file}`)] },
  { files, rules: { ...require("@eslint/js").configs.recommended.rules, "no-undef": "off" } },
];
