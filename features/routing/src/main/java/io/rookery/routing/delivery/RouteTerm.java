package io.rookery.routing.delivery;

import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.RouteRevisions;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.timer.TimerIndex;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * What the attempts of a route share while this broker leads its partition.
 *
 * @param route the latest definition
 * @param onStored hears of each cursor that is stored, in order
 */
record RouteTerm(
        DeliveryContext context,
        SourceLog source,
        TimerIndex index,
        Supplier<RouteDefinition> route,
        RouteTrouble trouble,
        BiConsumer<RouteCursor, RouteRevisions> onStored) {
    /** The time up to which records are due. */
    long nowMillis() {
        return context.cluster()
                .partition(source.id())
                .map(known -> context.clocks().now(known.replicas()))
                .orElse(0L);
    }

    String slowIndex() {
        return index.writeFailure()
                .map(failure ->
                        "The route's timers cannot be written: " + failure + ". Free some space, or mend the disk.")
                .orElse("The route waits for its timers to be read from the log or written to disk.");
    }
}
