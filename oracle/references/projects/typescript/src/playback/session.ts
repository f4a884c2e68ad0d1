import formatTime, { Tempo } from "../music/clock";
import * as music from "../music";
import { length as duration, Mood, time, twoDigits, type Performer } from "@/music";
import { Game, Speaker, type Playable, type Player } from "./player";

export async function connect(): Promise<Player> {
  return Speaker.portable();
}

export function useSession(output: Playable) {
  const start = (track: music.Track) => output.play(track);
  function stop() {
    start(music.SILENCE);
  }
  return { start, stop };
}

export function credit({ name, born: year }: Performer) {
  return `${name} (${twoDigits(year ?? 0)})`;
}

export async function party(tracks: music.Track[]) {
  const player = await connect();
  for (const track of tracks.filter((each) => each.mood === Mood.Lively)) {
    player.queue.push(track).push(music.SILENCE);
    console.log(credit(track.artist), track["title"]);
  }
  player["skip"]();
  const { stop } = useSession(player);
  stop();
  new Game().play();
  new Speaker(40).volume();
  console.log(player.name, player.queue.size, player.queue.peek()?.artist.name);
  return Tempo.isFast(time.MINUTE) ? formatTime(duration(tracks)) : "";
}

export function shadows(connect: number, device: unknown) {
  const Mood = connect + 1;
  {
    const credit = Mood * 2;
    console.log(credit, "party");
  }
  if (device instanceof Game) {
    device.play();
  }
  (device as Speaker).play(music.SILENCE);
}
