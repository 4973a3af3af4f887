// The web page: a client of the gRPC API, like any other.

import { render } from "preact";
import { arrival } from "./address";
import { App } from "./app";
import { arrive } from "./session";
import { applyTheme } from "./theme";
import "./page.css";

applyTheme();
render(<App />, document.body);
arrival.subscribe(arrive);
