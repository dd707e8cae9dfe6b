// The machine that the capture was made on, which need not be this one.
import { useTable } from "../api";
import { bytes, title } from "../format";
import { Pairs } from "../table/Pairs";
import { Loaded } from "../ui/Loaded";

interface Fact {
  name: string;
  value: string;
}

/** Each process describes the platforms and devices that it used. */
const PROPERTIES = `SELECT DISTINCT object, name, value FROM properties
  WHERE object GLOB 'Platform*' OR object GLOB 'Device*' ORDER BY object, name`;

function Card({ heading, facts }: { heading: string; facts: Fact[] }) {
  const pairs = facts.map(({ name, value }) => ({
    name:
      /^[A-Z]/.test(name) && !/^CL_/.test(name)
        ? name
        : title(name.replace(/^CL_(DEVICE|PLATFORM)?_?|_bytes$/, "").toLowerCase()),
    value: /(_bytes|(MEM|ALLOC|BUFFER|CACHE)_SIZE)$/.test(name) ? bytes(Number(value)) : value,
    help: name,
  }));
  return (
    <section class="card">
      <h2>{heading}</h2>
      <Pairs pairs={pairs} />
    </section>
  );
}

export function System() {
  const facts = useTable<Fact>({ path: "view", parameters: { view: "facts" } });
  const properties = useTable<Fact & { object: string }>({ path: "sql", body: PROPERTIES });
  return (
    <div class="sheet cards">
      <Loaded answer={facts}>
        {({ rows }) => <Card heading="The machine and the run" facts={rows} />}
      </Loaded>
      <Loaded answer={properties}>
        {({ rows }) =>
          [...new Set(rows.map(({ object }) => object))].map((object) => (
            <Card
              key={object}
              heading={object}
              facts={rows.filter((row) => row.object === object)}
            />
          ))
        }
      </Loaded>
    </div>
  );
}
