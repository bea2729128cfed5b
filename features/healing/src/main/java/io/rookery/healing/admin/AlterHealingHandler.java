package io.rookery.healing.admin;

import io.rookery.api.BrokerContext;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.healing.loop.HealingLoop;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.AlterHealingRequest;
import io.rookery.protocol.message.AlterHealingResponse;
import io.rookery.protocol.message.Api;
import io.rookery.registry.Waits;
import io.rookery.registry.cluster.HealingState;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** Pauses and resumes healing, and records which brokers are drained. */
record AlterHealingHandler(BrokerContext context, Controller controller, HealingLoop loop)
        implements Handler<AlterHealingRequest, AlterHealingResponse> {
    private static final int LONGEST_REASON = 200;
    // So that a status which is asked for next shows the change's effect. A round may wait much longer for a broker.
    private static final long ROUND_WAIT_MILLIS = 2_000;

    Route route() {
        return Route.of(Api.ALTER_HEALING, AlterHealingRequest.class)
                .needsOnCluster(AclOperation.ALTER, (request, error) -> answer(error))
                .auditedBy(AlterHealingHandler::changes)
                .handledBy(this);
    }

    @Override
    public CompletionStage<AlterHealingResponse> handle(Caller caller, AlterHealingRequest request) {
        return ControllerOnly.hooks(controller)
                .thenCompose(hooks -> hooks.facts()
                        .thenComposeAsync(
                                cluster -> {
                                    check(request, cluster);
                                    return hooks.update(state -> apply(request, state));
                                },
                                context.scheduler().workers()))
                .thenCompose(stored -> Waits.atMost(ROUND_WAIT_MILLIS, loop.runRound(), context.scheduler()))
                .handle((done, failure) -> answer(ControllerOnly.errorOf(failure)));
    }

    private static HealingState apply(AlterHealingRequest request, HealingState state) {
        Optional<String> pause = request.resume()
                ? Optional.empty()
                : Optional.ofNullable(request.pause()).or(state::pause);
        return state.withPause(pause).withDrained(request.drain(), request.giveBack());
    }

    private static void check(AlterHealingRequest request, ClusterFacts cluster) {
        String reason = request.pause();
        if ((reason != null && request.resume())
                || !Collections.disjoint(Set.copyOf(request.drain()), request.giveBack())) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The request asks for a change and for its opposite. Ask for one of them.");
        }
        if (reason != null
                && (reason.length() > LONGEST_REASON || reason.chars().anyMatch(Character::isISOControl))) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The reason must be one line of at most %d characters.".formatted(LONGEST_REASON));
        }
        Set<Integer> gone = cluster.goneBrokers().keySet();
        for (int broker : request.drain()) {
            if (!cluster.brokers().containsKey(broker) && !gone.contains(broker) && !cluster.isDrained(broker)) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "Broker %d is not running and has no replicas. Check the id.".formatted(broker));
            }
        }
    }

    private static Stream<AuditEntry> changes(AlterHealingRequest request, AlterHealingResponse response) {
        ErrorCode outcome = response.errorCode();
        return Stream.of(
                        Stream.ofNullable(request.pause())
                                .map(reason -> AuditEntry.of(outcome, "healing", "pause", "reason", reason)),
                        Stream.of(AuditEntry.of(outcome, "healing", "resume")).filter(entry -> request.resume()),
                        request.drain().stream()
                                .map(broker -> AuditEntry.of(outcome, "broker", broker, "drained", true)),
                        request.giveBack().stream()
                                .map(broker -> AuditEntry.of(outcome, "broker", broker, "drained", false)))
                .flatMap(entries -> entries);
    }

    private static AlterHealingResponse answer(ApiError error) {
        return new AlterHealingResponse(error.code(), error.message());
    }
}
