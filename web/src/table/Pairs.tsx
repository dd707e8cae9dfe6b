import { Fragment } from "preact";
import { Prose } from "../ui/Loaded";

export interface Pair {
  name: string;
  value: string;
  help?: string;
  remark?: string;
}

const LONG_VALUE = 80;

export function Pairs({ pairs }: { pairs: Pair[] }) {
  return (
    <dl class="pairs">
      {pairs.map(({ name, value, help, remark }, index) => (
        <Fragment key={index}>
          <dt data-tip={help}>{name}</dt>
          <dd class={value.length > LONG_VALUE ? "long" : ""}>
            {value}
            {remark && (
              <div class="dim">
                <Prose text={remark} />
              </div>
            )}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
