export const MINUTE = 60;

export const pad = (value: number) => String(value).padStart(2, "0");

/** Minutes and seconds, through {@link pad}. */
export default function clock(seconds: number): string {
  return `${Math.floor(seconds / MINUTE)}:${pad(seconds % MINUTE)} on the clock`;
}

export namespace Tempo {
  export const WALKING = 76;

  export function isFast(beats: number) {
    return beats > WALKING;
  }
}
