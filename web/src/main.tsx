import { render } from "preact";
import { App } from "./App";
import "./style/base.css";
import "./style/shell.css";
import "./style/table.css";
import "./style/timeline.css";
import "./style/panels.css";
import "./style/cpu.css";

render(<App />, document.body);
