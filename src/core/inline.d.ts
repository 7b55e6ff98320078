// Modules that the build turns into strings; see inline.config.ts.
declare module '*?page' {
  const expression: string;
  export default expression;
}
declare module '*?module' {
  const source: string;
  export default source;
}
declare module '*?worker' {
  const program: string;
  export default program;
}
