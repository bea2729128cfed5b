/** Internal. The controller: its election, its queue of events, and the requests that only it can answer. */
@NullMarked
package io.rookery.controller;

import org.jspecify.annotations.NullMarked;
