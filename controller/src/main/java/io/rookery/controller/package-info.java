/** Internal. The controller: its election, and the parts that it puts together for each term of office. */
@NullMarked
package io.rookery.controller;

import org.jspecify.annotations.NullMarked;
