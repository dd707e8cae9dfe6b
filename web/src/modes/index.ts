import type { FunctionComponent } from "preact";
import type { Run } from "../session";
import { Analyze } from "./Analyze";
import { Debug } from "./Debug";
import { Profile } from "./Profile";
import { Project } from "./Project";
import { System } from "./System";

export interface Mode {
  name: string;
  /** Gets no run where no capture is open. */
  Body: FunctionComponent<{ run?: Run }>;
}

/** The first is the default. */
export const modes: [Mode, ...Mode[]] = [
  { name: "profile", Body: Profile },
  { name: "analyze", Body: Analyze },
  { name: "project", Body: Project },
  { name: "debug", Body: Debug },
  { name: "system", Body: System },
];
