import type { Track } from "@/music/track";
import { party, shadows } from "@/playback/session";
import TrackRow, * as rows from "./TrackRow";

type PlaylistProps = { title: string; tracks: Track[] };

export function Playlist({ title, tracks }: PlaylistProps) {
  const summary = `Écoutez ${title}`;
  return (
    <details>
      <summary>
        <rows.Badge text={summary} />
      </summary>
      {tracks.map((track) => (
        <TrackRow
          summary={track}
          selected={track.seconds > 0}
          onPick={() => party(tracks)}
        />
      ))}
    </details>
  );
}

export async function page() {
  const { SILENCE } = await import("@/music/track");
  const props: Parameters<typeof Playlist>[0] = { title: "Quiet", tracks: [SILENCE] };
  shadows(1, props);
  return <Playlist {...props} />;
}
