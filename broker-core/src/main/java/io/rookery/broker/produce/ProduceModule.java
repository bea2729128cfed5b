package io.rookery.broker.produce;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.route.Route;
import io.rookery.api.trace.RangeObservers;
import io.rookery.broker.control.RegistrationCheck;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.replication.replica.Replicas;
import io.rookery.settings.ProducerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Serves Produce, through a {@link ProducePipeline} for each connection, and DescribeProducers. */
public final class ProduceModule implements BrokerModule {
    private static final int FIRST_VERSION_OF_TRANSACTIONS_V2 = 12;
    static final int FIRST_VERSION_BY_ID = 13;

    private final ProduceContext produce;
    private final RangeObservers observers;

    public ProduceModule(
            BrokerContext context,
            Replicas replicas,
            RegistrationCheck registrationCheck,
            TransactionChecks transactions) {
        observers = context.observers();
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
                .withTopicIds((version, request, byName) ->
                        byName.apply(version < FIRST_VERSION_BY_ID ? request : withNames(request)))
                .guardedBy(ProduceGuard::check)
                .notAudited()
                .handledBy((caller, request) -> caller.connection()
                        .state(ProducePipeline.class, newPipeline)
                        .handle(caller.context(), request, observers.of(caller)))
                .behindFeatureSwitchFrom(FIRST_VERSION_OF_TRANSACTIONS_V2);
    }

    /** An unknown id keeps its empty name. The pipeline refuses it, so that later batches do not overtake its retry. */
    private ProduceRequest withNames(ProduceRequest request) {
        Map<Uuid, String> names = produce.metadata().snapshot().topicNames();
        List<ProduceRequest.Topic> named = new ArrayList<>(request.topicData().size());
        for (var topic : request.topicData()) {
            named.add(new ProduceRequest.Topic(
                    names.getOrDefault(topic.topicId(), ""), topic.topicId(), topic.partitionData()));
        }
        return new ProduceRequest(request.transactionalId(), request.acks(), request.timeoutMs(), named);
    }
}
