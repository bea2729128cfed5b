package io.rookery.broker.produce;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.route.Route;
import io.rookery.broker.control.RegistrationCheck;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.replication.replica.Replicas;
import io.rookery.settings.ProducerSettings;
import java.util.List;
import java.util.function.Supplier;

/** Serves Produce, through a {@link ProducePipeline} for each connection, and DescribeProducers. */
public final class ProduceModule implements BrokerModule {
    private static final int FIRST_VERSION_OF_TRANSACTIONS_V2 = 12;

    private final ProduceContext produce;

    public ProduceModule(
            BrokerContext context,
            Replicas replicas,
            RegistrationCheck registrationCheck,
            TransactionChecks transactions) {
        produce = new ProduceContext(
                replicas,
                new TransactionVerifier(
                        replicas, transactions, () -> context.settings().get(ProducerSettings.VERIFY_PARTITIONS)),
                new SequenceGaps(context.environment().clock()),
                registrationCheck,
                context.metadata(),
                context.counters().traffic(),
                context.scheduler());
    }

    @Override
    public List<Route> routes() {
        return List.of(produceRoute(), new DescribeProducersHandler(produce.replicas()).route());
    }

    /** A connection's requests overlap, so each connection has a pipeline that keeps their order. */
    private Route produceRoute() {
        Supplier<ProducePipeline> newPipeline = () -> new ProducePipeline(produce);
        return Route.withOwnReplies(Api.PRODUCE, ProduceRequest.class)
                .guardedBy(ProduceGuard::check)
                .notAudited()
                .handledBy((caller, request) -> caller.connection()
                        .state(ProducePipeline.class, newPipeline)
                        .handle(caller.context(), request))
                .behindFeatureSwitchFrom(FIRST_VERSION_OF_TRANSACTIONS_V2);
    }
}
