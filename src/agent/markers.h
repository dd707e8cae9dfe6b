#pragma once

// After an attach: libhetscope, if it is loaded, looked for us before we were there.
void markers_connect_library(void);
