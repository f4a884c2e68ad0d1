import { clock, type Summary } from "@/music";

export interface RowProps {
  summary: Summary;
  selected?: boolean;
  onPick(title: string): void;
}

export const Badge = (props: { text: string; children?: unknown }) => <b title="Badge">{props.text}</b>;

export default function TrackRow({ summary, selected, onPick }: RowProps) {
  return (
    <li onClick={() => onPick(summary.title)}>
      {selected && <Badge text="now" />}
      <Badge text={clock(summary.seconds)}>
        TrackRow
      </Badge>
    </li>
  );
}
