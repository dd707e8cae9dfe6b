// Speed against arithmetic intensity, both logarithmic, under one device's ceilings.

import { cellText, count, duration, percent } from "../format";
import { field, openKernelSource } from "../state";
import { useSize } from "../ui/canvas";

export interface Point {
  name: string;
  global_size: string;
  total_ns: number | null;
  time_ns: number | null;
  arithmetic_intensity: number;
  gflops: number;
  traffic_bytes_per_second: number;
  roof: string | null;
  roof_percent: number | null;
  precision: string;
  peak_gflops: number | null;
  peak_bytes_per_second: number | null;
  device: string | null;
}

const MARGIN = { left: 56, right: 16, top: 22, bottom: 36 };
const LABEL_LIMIT = 8;
const LABEL_HEIGHT = 13;
const LETTER_WIDTH = 7;

/** Whole decades around the values, mapped onto pixels. */
function axis(values: number[], from: number, to: number) {
  const low = Math.floor(Math.log10(Math.min(...values)) - 0.05);
  const high = Math.ceil(Math.log10(Math.max(...values)) + 0.1);
  const ticks = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  const at = (value: number) => from + ((to - from) * (Math.log10(value) - low)) / (high - low);
  const minors = ticks.slice(0, -1).flatMap((tick) => [2, 5].map((digit) => digit * tick));
  return { ticks, minors, at, least: 10 ** low, most: 10 ** high };
}

function tipOf(point: Point): string {
  const { name, global_size, time_ns, gflops, arithmetic_intensity, roof, roof_percent } = point;
  return [
    `${name}, ${global_size} work-items, ${duration(time_ns ?? 0)}`,
    `${count(gflops)} GFLOP/s at ${count(arithmetic_intensity)} flops a byte`,
    roof_percent !== null && `${percent(roof_percent)} of the ${roof} ceiling`,
    roof === "cache" && "Above the memory ceiling: caches serve it",
    "Click for its source",
  ]
    .filter(Boolean)
    .join("\n");
}

export function RooflineChart({ points }: { points: Point[] }) {
  const { ref, width, height } = useSize<HTMLElement>();
  const bandwidth = (points[0]?.peak_bytes_per_second ?? 0) / 1e9;
  const roofs = [
    ...new Map(points.map((point) => [point.precision, point.peak_gflops ?? 0])),
  ].filter(([, peak]) => peak > 0 && bandwidth > 0);
  const right = width - MARGIN.right;
  const bottom = height - MARGIN.bottom;
  const x = axis(
    [
      ...points.map((point) => point.arithmetic_intensity),
      ...roofs.flatMap(([, peak]) => [peak / bandwidth, (4 * peak) / bandwidth]),
    ],
    MARGIN.left,
    right,
  );
  const y = axis(
    [...points.map((point) => point.gflops), ...roofs.map(([, peak]) => peak)],
    bottom,
    MARGIN.top,
  );
  const start = Math.max(x.least, y.least / bandwidth);
  const slope = Math.atan2(y.at(10) - y.at(1), x.at(10) - x.at(1));
  const longest = Math.max(...points.map((point) => point.total_ns ?? 0), 1);
  const labelled: { left: number; top: number; name: string }[] = [];
  const takesLabel = (left: number, top: number, name: string) =>
    labelled.length < LABEL_LIMIT &&
    labelled.every(
      (other) =>
        Math.abs(other.top - top) > LABEL_HEIGHT ||
        other.left > left + LETTER_WIDTH * name.length + 20 ||
        left > other.left + LETTER_WIDTH * other.name.length + 20,
    ) &&
    labelled.push({ left, top, name }) > 0;
  return (
    <figure class="roofline" ref={ref}>
      <svg width={width} height={height} role="img" aria-label="Roofline">
        <path
          class="minor"
          d={[
            ...x.minors.map((tick) => `M${x.at(tick)} ${MARGIN.top}V${bottom}`),
            ...y.minors.map((tick) => `M${MARGIN.left} ${y.at(tick)}H${right}`),
          ].join("")}
        />
        {x.ticks.map((tick) => (
          <g key={tick} transform={`translate(${x.at(tick)})`}>
            <line y1={MARGIN.top} y2={bottom} />
            <text y={bottom + 14} text-anchor="middle">
              {count(tick)}
            </text>
          </g>
        ))}
        {y.ticks.map((tick) => (
          <g key={tick} transform={`translate(0 ${y.at(tick)})`}>
            <line x1={MARGIN.left} x2={right} />
            <text x={MARGIN.left - 6} y={4} text-anchor="end">
              {count(tick)}
            </text>
          </g>
        ))}
        <text x={MARGIN.left} y={14}>
          GFLOP/s on {points[0]?.device}
        </text>
        <text x={(MARGIN.left + right) / 2} y={height - 6} text-anchor="middle">
          Flops for each byte of global memory
        </text>
        {roofs.map(([precision, peak]) => (
          <g key={precision} class="roof">
            <path
              d={`M${x.at(start)} ${y.at(start * bandwidth)}L${x.at(peak / bandwidth)} ${y.at(peak)}H${right}`}
            />
            <text x={right - 4} y={y.at(peak) - 5} text-anchor="end">
              {precision} {count(Math.round(peak))} GFLOP/s
            </text>
          </g>
        ))}
        {roofs.length > 0 && (
          <g class="roof" transform={`translate(${x.at(start)} ${y.at(start * bandwidth)})`}>
            <text x={14} y={-6} transform={`rotate(${(slope * 180) / Math.PI})`}>
              memory {cellText("bandwidth", bandwidth * 1e9)}
            </text>
          </g>
        )}
      </svg>
      {points.map((point, index) => {
        const [left, top] = [x.at(point.arithmetic_intensity), y.at(point.gflops)];
        const size = 8 + 8 * Math.sqrt((point.total_ns ?? 0) / longest);
        return (
          <button
            key={index}
            type="button"
            aria-label={point.name}
            aria-current={point.name === field("kernel")}
            data-tip={tipOf(point)}
            style={{ left, top, width: size, height: size }}
            onClick={() => openKernelSource(point.name)}
          >
            {takesLabel(left, top, point.name) && <span>{point.name}</span>}
          </button>
        );
      })}
    </figure>
  );
}
