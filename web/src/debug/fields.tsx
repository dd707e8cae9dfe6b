// The controls that the viewers share.

interface FieldProps {
  label: string;
  value: string;
  placeholder?: string;
  list?: string;
  class?: string;
  /** At Enter, and on leaving the field. */
  change: (text: string) => void;
}

export function Field({ label, value, change, ...rest }: FieldProps) {
  return (
    <input
      {...rest}
      aria-label={label}
      spellcheck={false}
      ref={(input) => {
        // Set only when it changes, so that other news leaves half-typed text alone.
        if (input && input.dataset.shown !== value) input.dataset.shown = input.value = value;
      }}
      onChange={({ currentTarget }) => change(currentTarget.value.trim())}
    />
  );
}

export function SliceChooser({
  depth,
  slice,
  choose,
}: {
  depth: number;
  slice: number;
  choose: (slice: number) => void;
}) {
  if (depth < 2) return null;
  return (
    <label class="slice">
      <span class="dim">Slice</span>
      <input
        type="range"
        min="0"
        max={depth - 1}
        value={slice}
        onInput={({ currentTarget }) => choose(Number(currentTarget.value))}
      />
      {slice}
    </label>
  );
}
