declare namespace JSX {
  interface IntrinsicElements {
    [tag: string]: unknown;
  }
}
