export * from "./track";
export { default as clock, pad as twoDigits } from "./clock";
export * as time from "./clock";
export type { Artist as Performer } from "./track";
