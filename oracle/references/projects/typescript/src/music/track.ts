export enum Mood {
  Calm,
  Lively = 5,
}

export interface Titled {
  title: string;
}

export interface Artist {
  name: string;
  born?: number;
}

/** One recording, by an {@link Artist}. The bare word Mood is no link. */
export interface Track extends Titled {
  artist: Artist;
  seconds: number;
  mood: Mood;
}

export type Summary = Pick<Track, "title" | "seconds">;

export const SILENCE: Track = {
  title: "Silence",
  artist: { name: "nobody" },
  seconds: 0,
  mood: Mood.Calm,
};

export function length(track: Track): number;
export function length(tracks: Track[]): number;
export function length(input: Track | Track[]): number {
  return Array.isArray(input) ? input.reduce((sum, track) => sum + length(track), 0) : input.seconds;
}
