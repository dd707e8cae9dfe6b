// What occupancy would be with another group size, or more or fewer registers or local memory.
import { bytes, count, percent } from "../format";
import { Empty, Loaded } from "../ui/Loaded";
import { type Subject, useSubjectRows } from "./analysis";

interface Point {
  varying: string;
  value: number;
  occupancy_percent: number | null;
  limited_by: string | null;
  current: number;
}

const AXES = [
  { varying: "group_size", title: "Work-items in a group", format: count },
  { varying: "vgprs", title: "Vector registers", format: count },
  { varying: "lds_bytes", title: "Local memory", format: bytes },
];

/** Each point holds from the one before up to its own value, so it is a step. */
function Curve({ points, axis }: { points: Point[]; axis: (typeof AXES)[number] }) {
  const last = points.at(-1)?.value ?? 1;
  const current = points.find((point) => point.current);
  return (
    <figure class="card">
      <figcaption class="heading">
        <b>{axis.title}</b>
        {current && (
          <span class="dim">
            now {axis.format(current.value)}: {percent(current.occupancy_percent ?? 0)}
          </span>
        )}
      </figcaption>
      <div class="curve">
        {points.map(({ value, occupancy_percent, limited_by }, index) => (
          <div
            key={index}
            style={{
              flexGrow: value - (points[index - 1]?.value ?? 0),
              "--share": `${occupancy_percent ?? 0}%`,
            }}
            data-tip={`Up to ${axis.format(value)}: ${percent(occupancy_percent ?? 0)}${limited_by ? `, limited by ${limited_by}` : ""}`}
          />
        ))}
        {current && (
          <i
            style={{
              left: `${(100 * current.value) / last}%`,
              bottom: `${current.occupancy_percent}%`,
            }}
          />
        )}
      </div>
      <div class="heading dim">
        {[0, last / 2, last].map((mark) => (
          <span key={mark}>{axis.format(mark)}</span>
        ))}
      </div>
    </figure>
  );
}

export function Occupancy({ subject }: { subject: Subject }) {
  return (
    <Loaded answer={useSubjectRows<Point>("occupancy", subject)}>
      {({ rows }) =>
        rows.length ? (
          <div class="scroller cards">
            {AXES.map((axis) => (
              <Curve
                key={axis.varying}
                axis={axis}
                points={rows.filter(({ varying }) => varying === axis.varying)}
              />
            ))}
          </div>
        ) : (
          <Empty what={`Occupancy is not known for ${subject.target}`} />
        )
      }
    </Loaded>
  );
}
