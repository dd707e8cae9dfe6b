import { type Row, useTable } from "../api";
import { counted } from "../format";
import { type Point, RooflineChart } from "../kernel/RooflineChart";
import { viewQuestion } from "../table/DataTable";
import { Grid } from "../table/Grid";
import { kernelSourceLink } from "../table/links";
import { Empty, Loaded, Notes } from "../ui/Loaded";

const isPoint = (row: Row) => Number(row.gflops) > 0 && Number(row.arithmetic_intensity) > 0;
const SHOWN = /^(name|global_size|gflops|traffic_bytes_per_second|roof|roof_percent)$/;

export function Roofline() {
  return (
    <Loaded answer={useTable(viewQuestion("roofline", { limit: 200 }))}>
      {(table) => {
        const points = table.rows.filter(isPoint) as unknown as Point[];
        const devices = [...new Set(points.map(({ device }) => device))];
        const missing = table.rows.length - points.length;
        const notes = missing
          ? [`the chart leaves out ${counted(missing, "row")} without flops, traffic or times`]
          : [];
        return (
          <div class="beside sides">
            {devices.map((device) => (
              <RooflineChart
                key={device}
                points={points.filter((point) => point.device === device)}
              />
            ))}
            {!devices.length && <Empty what="No kernel here does floating-point arithmetic" />}
            <div class="scroller">
              <Grid
                table={table}
                shows={({ name }) =>
                  SHOWN.test(name) && table.rows.some((row) => row[name] !== null)
                }
                link={kernelSourceLink}
              />
              <Notes notes={[...table.notes, ...notes]} />
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
