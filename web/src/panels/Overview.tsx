// Draws the overview's sections, whichever the server has, as cards.
import { useTable } from "../api";
import { capitalized, count, duration, percent } from "../format";
import { viewQuestion } from "../table/DataTable";
import { select } from "../timeline/selection";
import { Loaded, Notes, Prose } from "../ui/Loaded";

interface Item {
  section: string;
  item: string;
  time_ns: number | null;
  share_percent: number | null;
  count: number | null;
  detail: string | null;
  call_id: number | null;
}

function Figures({ item }: { item: Item }) {
  return (
    <>
      <span class="name" data-tip={[item.item, item.detail].filter(Boolean).join("\n")}>
        {item.item}{" "}
        <span class="dim">
          {item.count !== null && `× ${count(item.count)}`} {item.detail}
        </span>
      </span>
      <span>{item.time_ns !== null && duration(item.time_ns)}</span>
      <span class="dim">{item.share_percent !== null && percent(item.share_percent)}</span>
      {item.share_percent !== null && (
        <span class="meter" style={{ "--share": `${item.share_percent}%` }} />
      )}
    </>
  );
}

function Line({ item }: { item: Item }) {
  const isSentence = item.time_ns === null && item.share_percent === null;
  const kind = isSentence ? "sentence" : "figures";
  const content = isSentence ? (
    <>
      <Prose text={item.item} />{" "}
      <span class="dim">{item.detail && <Prose text={item.detail} />}</span>
    </>
  ) : (
    <Figures item={item} />
  );
  if (!item.call_id) return <div class={kind}>{content}</div>;
  return (
    <button type="button" class={kind} onClick={() => select(`calls:${item.call_id}`)}>
      {content}
    </button>
  );
}

export function Overview() {
  return (
    <Loaded answer={useTable<Item>(viewQuestion("overview"))}>
      {({ rows, notes }) => (
        <div class="scroller cards">
          {[...new Set(rows.map(({ section }) => section))].map((section) => (
            <section class="card" key={section}>
              <h2>{capitalized(section)}</h2>
              {rows
                .filter((item) => item.section === section)
                .map((item, index) => (
                  <Line key={index} item={item} />
                ))}
            </section>
          ))}
          {notes.length > 0 && (
            <section class="card">
              <h2>Not measured</h2>
              <Notes notes={notes} />
            </section>
          )}
        </div>
      )}
    </Loaded>
  );
}
