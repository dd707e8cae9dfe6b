import { Fragment } from "preact";

export interface Pair {
  name: string;
  value: string;
  help?: string;
}

export function Pairs({ pairs }: { pairs: Pair[] }) {
  return (
    <dl class="pairs">
      {pairs.map(({ name, value, help }, index) => (
        <Fragment key={index}>
          <dt data-tip={help}>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
