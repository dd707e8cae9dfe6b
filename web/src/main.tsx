import { render } from "preact";
import { App } from "./App";
import "./style/base.css";
import "./style/shell.css";
import "./style/explorer.css";
import "./style/table.css";
import "./style/timeline.css";
import "./style/panels.css";
import "./style/cpu.css";
import "./style/analyze.css";
import "./style/replay.css";
import "./style/project.css";
import "./style/kernel.css";
import "./style/debug.css";
import "./style/viewers.css";

render(<App />, document.body);
