package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterHealingRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeHealingResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;

/** Asks the controller what the admin client cannot: what Rookery has added to Kafka's requests, and its own. */
public record ControllerCalls(AdminConnection connection) {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    private static final int API_VERSIONS_VERSION = 3;
    // The controller may be frozen, and soon be replaced.
    private static final int ATTEMPT_MILLIS = 10_000;
    // Any controller answers this. One that is Kafka's, or an earlier Rookery's, skips the tag and leaves out the
    // answer to it.
    private static final ListPartitionReassignmentsRequest PROBE =
            new ListPartitionReassignmentsRequest(AdminConnection.BRIEFLY_MILLIS, List.of(), true);

    /**
     * What the controller does beyond Kafka's.
     *
     * @param heals whether it heals the cluster, and keeps drained brokers empty
     */
    public record Abilities(boolean heals, List<Integer> drained) {}

    public Abilities abilities() {
        var answer = ask(PROBE, found -> new ApiError(found.errorCode(), found.errorMessage()), "ask the controller");
        return new Abilities(answer.heals(), answer.drainedBrokers());
    }

    /** Whether a reassignment can carry its throttle. A broker of Kafka, or of an earlier release, would not keep to it. */
    public boolean ownsThrottles() {
        var greeting = new ApiVersionsRequest("rookery", "0", null, -1, true);
        return abilities().heals()
                && new BrokerCalls(connection.cluster(), AdminConnection.BRIEFLY_MILLIS)
                                .call(
                                        connection.brokers().values().stream()
                                                .collect(Collectors.toMap(broker -> broker, broker -> greeting)),
                                        API_VERSIONS_VERSION)
                                .values()
                                .stream()
                                .allMatch(answer -> answer.ownApiKeys().contains(Api.DESCRIBE_HEALING.key()));
    }

    /** For a command that can do without: empty if the controller does not know, may not tell, or does not answer soon. */
    public Optional<List<Integer>> drainedIfKnown() {
        return attempt(PROBE, AdminConnection.BRIEFLY_MILLIS)
                .filter(ListPartitionReassignmentsResponse::heals)
                .map(ListPartitionReassignmentsResponse::drainedBrokers);
    }

    /** The action completes the sentence "Cannot ...", as in the other methods. */
    public Abilities requireHealing(String action) {
        Abilities abilities = abilities();
        if (!abilities.heals()) {
            throw new CommandException(
                    "Cannot %s: the controller runs Kafka or an earlier Rookery, which does not heal the cluster by itself. Upgrade the brokers first."
                            .formatted(action));
        }
        return abilities;
    }

    public DescribeHealingResponse describeHealing(String action) {
        requireHealing(action);
        return ask(
                DescribeHealingRequest.DEFAULT,
                answer -> new ApiError(answer.errorCode(), answer.errorMessage()),
                action);
    }

    public void alterHealing(AlterHealingRequest.Builder change, String action) {
        requireHealing(action);
        ask(change.build(), answer -> new ApiError(answer.errorCode(), answer.errorMessage()), action);
    }

    /** Sends version 0 of a request that is safe to repeat, and outlasts a change of controller. */
    public <R extends Response> R ask(Request<R> request, Function<R, ApiError> errorOf, String action) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(BrokerCalls.PATIENCE_MILLIS);
        while (System.nanoTime() - deadline < 0 && !Thread.currentThread().isInterrupted()) {
            Optional<R> answer = attempt(request, ATTEMPT_MILLIS)
                    .filter(found -> errorOf.apply(found).code() != ErrorCode.NOT_CONTROLLER);
            if (answer.isPresent()) {
                requireSuccess(errorOf.apply(answer.get()), action);
                return answer.get();
            }
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        }
        throw ClientFailures.cannot(action, new TimeoutException("No controller has answered"));
    }

    public static void requireSuccess(ApiError error, String action) {
        if (error.isFailure()) {
            throw ClientFailures.cannot(
                    action, Errors.forCode(error.code().code()).exception(error.message()));
        }
    }

    private <R extends Response> Optional<R> attempt(Request<R> request, int timeoutMillis) {
        return Optional.ofNullable(
                        connection.await(connection.admin().describeCluster().controller(), "find the controller"))
                .filter(controller -> !controller.isEmpty())
                .map(controller -> new BrokerCalls(connection.cluster(), timeoutMillis)
                        .call(Map.of(controller, request), 0)
                        .get(controller));
    }
}
