import { length, SILENCE, type Track } from "@/music";

export interface Playable {
  play(track: Track): void;
}

export class Queue<Item> {
  #items: Item[] = [];

  push(item: Item): this {
    this.#items.push(item);
    return this;
  }

  peek(): Item | undefined {
    return this.#items[0];
  }

  get size() {
    return this.#items.length;
  }
}

export abstract class Player implements Playable {
  static created = 0;
  readonly queue = new Queue<Track>();
  protected elapsed = 0;

  constructor(public name: string) {
    Player.created += 1;
  }

  abstract volume(): number;

  play(track: Track) {
    this.elapsed += length(track) * Math.sign(this.volume());
  }

  skip = () => this.play(this.queue.peek() ?? SILENCE);
}

export class Speaker extends Player {
  constructor(private readonly watts: number) {
    super("speaker");
  }

  static portable() {
    return new Speaker(5);
  }

  volume() {
    return this.watts;
  }

  override play(track: Track) {
    super.play(track);
    this.elapsed += 1;
  }
}

/** Has a play method, but is of no {@link Playable} family. */
export class Game {
  name = "play";

  play() {
    return this.name;
  }
}
