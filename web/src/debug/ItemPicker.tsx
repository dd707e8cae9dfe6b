import { act, numbers, type Status } from "./session";

export function selectItem(item: number[]) {
  return act("item", { item: item.join(",") });
}

/** As many coordinates as the dispatch has dimensions. */
export function itemText(item: number[], dimensions: number): string {
  return item.slice(0, dimensions).join(", ");
}

export function ItemPicker({ at }: { at: Status }) {
  const [item, offset, size] = [
    numbers(at.item),
    numbers(at.global_offset),
    numbers(at.global_size),
  ];
  async function choose(axis: number, input: HTMLInputElement) {
    const wanted = item.map((value, index) => (index === axis ? Number(input.value) : value));
    if (!(await selectItem(wanted))) input.value = `${item[axis]}`;
  }
  return (
    <div class="group item">
      <span class="dim">Work-item</span>
      {item.slice(0, at.dimensions).map((value, axis) => {
        const first = offset[axis] ?? 0;
        const last = first + (size[axis] ?? 1) - 1;
        return (
          <input
            key={`${axis}`}
            type="number"
            aria-label={`Work-item ${"xyz"[axis]}`}
            data-tip={`get_global_id(${axis}), from ${first} to ${last}`}
            style={{ width: `${`${last}`.length + 5}ch` }}
            min={first}
            max={last}
            ref={(input) => {
              // Set only when it changes, so that other news leaves a half-typed number alone.
              if (!input || input.dataset.shown === `${value}`) return;
              input.dataset.shown = input.value = `${value}`;
            }}
            onChange={({ currentTarget }) => choose(axis, currentTarget)}
          />
        );
      })}
      <span class="dim">
        group {itemText(numbers(at.group), at.dimensions)} · local{" "}
        {itemText(numbers(at.local_id), at.dimensions)}
      </span>
    </div>
  );
}
