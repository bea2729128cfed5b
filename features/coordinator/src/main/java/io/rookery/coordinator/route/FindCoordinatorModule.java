package io.rookery.coordinator.route;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.coordinator.CoordinatorType;
import io.rookery.api.route.Route;
import java.util.List;

/** Tells clients where the coordinators of all features are. */
public record FindCoordinatorModule(BrokerContext context, List<CoordinatorType> types) implements BrokerModule {
    @Override
    public List<Route> routes() {
        return List.of(new FindCoordinatorHandler(context.metadata(), types).route());
    }
}
