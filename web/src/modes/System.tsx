// The machine that the capture was made on, which need not be this one.
import { useTable } from "../api";
import { title } from "../format";
import { Pairs } from "../table/Pairs";
import { Loaded } from "../ui/Loaded";

export function System() {
  const facts = useTable<{ name: string; value: string }>({
    path: "view",
    parameters: { view: "facts" },
  });
  return (
    <div class="sheet cards">
      <section class="card">
        <h2>The machine and the run</h2>
        <Loaded answer={facts}>
          {({ rows }) => (
            <Pairs pairs={rows.map(({ name, value }) => ({ name: title(name), value }))} />
          )}
        </Loaded>
      </section>
    </div>
  );
}
