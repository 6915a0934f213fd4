import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      // TypeScript knows the browser's names.
      "no-undef": "off",
    },
  },
];
