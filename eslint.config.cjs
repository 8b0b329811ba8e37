// The app's files to check are listed once, in tsconfig.json. tsc knows the global names.
const files = [...require("./tsconfig.json").files, "tests/js/*.js"];

module.exports = [
  { ignores: ["**/*.*", ...files.map((file) => `!${file}`)] },
  { files, rules: { ...require("@eslint/js").configs.recommended.rules, "no-undef": "off" } },
];
