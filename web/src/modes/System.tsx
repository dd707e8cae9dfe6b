// The machine that the capture was made on, and this one, which need not be the same.
import { type Answer, type Table, useTable } from "../api";
import { bytes, count, duration, title } from "../format";
import type { Run } from "../session";
import { Pairs } from "../table/Pairs";
import { Loaded } from "../ui/Loaded";

interface Fact {
  section: string;
  name: string;
  value: string | null;
  reason?: string | null;
  remedy?: string | null;
}

/** Each process describes the platforms and devices that it used. */
const RECORDED = `SELECT 'System and run' AS section, name, value FROM facts UNION ALL
  SELECT DISTINCT object, name, value FROM properties
  WHERE object GLOB 'Platform*' OR object GLOB 'Device*' OR object GLOB 'GLContext*'`;

const UNITS: [RegExp, (value: number) => string][] = [
  [/(_bytes|(MEM|ALLOC|BUFFER|CACHE)_SIZE)$/, bytes],
  [/_ns$/, duration],
  [/(_mhz|CLOCK_FREQUENCY)$/, (value) => `${count(value)} MHz`],
];

function pairOf({ name, value, reason, remedy }: Fact) {
  const query = /^CL_(?:DEVICE_|PLATFORM_)?(.*)/.exec(name)?.[1]?.toLowerCase();
  const format = /^\d+$/.test(value ?? "") && UNITS.find(([ending]) => ending.test(name))?.[1];
  const isVariable = !query && /^[A-Z_]+$/.test(name);
  return {
    name: isVariable ? name : title((query ?? name).replace(/_(bytes|ns|mhz)$/, "")),
    value: format ? format(Number(value)) : (value ?? "–"),
    remark: [reason, remedy].filter(Boolean).join("; "),
  };
}

function Card({ section, facts }: { section: string; facts: Fact[] }) {
  const extensions = facts.filter(({ name }) => name === "extension");
  return (
    <section class="card">
      <h2>{section}</h2>
      <Pairs pairs={facts.filter(({ name }) => name !== "extension").map(pairOf)} />
      {extensions.length > 0 && (
        <details>
          <summary>Extensions</summary>
          <p class="dim">{extensions.map(({ value }) => value).join(" ")}</p>
        </details>
      )}
    </section>
  );
}

function Cards({ heading, answer }: { heading: string; answer: Answer<Table<Fact>> }) {
  return (
    <>
      <h1>{heading}</h1>
      <div class="cards">
        <Loaded answer={answer}>
          {({ rows }) =>
            [...new Set(rows.map(({ section }) => section))].map((section) => (
              <Card
                key={section}
                section={section}
                facts={rows.filter((row) => row.section === section)}
              />
            ))
          }
        </Loaded>
      </div>
    </>
  );
}

export function System({ run }: { run?: Run }) {
  const recorded = useTable<Fact>(run ? { path: "sql", body: RECORDED } : null);
  const here = useTable<Fact>({ path: "machine", body: "", isSteady: true });
  return (
    <div class="sheet system">
      {run && <Cards heading="Where it was recorded" answer={recorded} />}
      <Cards heading="This machine" answer={here} />
    </div>
  );
}
