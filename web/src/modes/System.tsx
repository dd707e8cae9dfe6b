// The machine that the capture was made on, and this one, which need not be the same.
import { type Answer, type Table, useTable } from "../api";
import type { Run } from "../session";
import { type Fact, Pairs, pairOfFact } from "../table/Pairs";
import { Loaded } from "../ui/Loaded";

type Line = Fact & { section: string };

/** Each process describes the platforms and devices that it used. */
const RECORDED = `SELECT 'System and run' AS section, name, value FROM facts UNION ALL
  SELECT DISTINCT object || coalesce(': ' || objects.name, ''), properties.name, value
  FROM properties JOIN objects USING (pid, object)
  WHERE object GLOB 'Platform*' OR object GLOB 'Device*' OR object GLOB 'GLContext*'`;

function Card({ section, facts }: { section: string; facts: Line[] }) {
  const isExtension = ({ name }: Line) => /^extension$|_EXTENSIONS$/.test(name);
  const extensions = facts.filter(isExtension);
  return (
    <section class="card">
      <h2>{section}</h2>
      <Pairs pairs={facts.filter((fact) => !isExtension(fact)).map(pairOfFact)} />
      {extensions.length > 0 && (
        <details>
          <summary>Extensions</summary>
          <p class="dim">{extensions.map(({ value }) => value).join(" ")}</p>
        </details>
      )}
    </section>
  );
}

function Cards({ heading, answer }: { heading: string; answer: Answer<Table<Line>> }) {
  return (
    <>
      <h1>{heading}</h1>
      <div class="cards flowing">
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
  const recorded = useTable<Line>(run ? { path: "sql", body: RECORDED } : null);
  const here = useTable<Line>({ path: "machine", body: "", isSteady: true });
  return (
    <div class="sheet system">
      {run && <Cards heading="Where it was recorded" answer={recorded} />}
      <Cards heading="This machine" answer={here} />
    </div>
  );
}
