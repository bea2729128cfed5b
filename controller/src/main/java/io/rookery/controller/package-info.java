/** Elects the controller, and puts together the parts that run the cluster while this broker is it. */
@NullMarked
package io.rookery.controller;

import org.jspecify.annotations.NullMarked;
