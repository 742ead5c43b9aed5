/** Plotly with only the trace types in use. Import it lazily: it is the largest part of the app. */

import Plotly from "plotly.js/lib/core";

// The core already holds scatter. Further types are added with Plotly.register.
export default Plotly;
