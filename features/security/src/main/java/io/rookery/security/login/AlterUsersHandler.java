package io.rookery.security.login;

import static io.rookery.protocol.acl.AclOperation.ALTER;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest.Upsertion;
import io.rookery.protocol.message.AlterUserScramCredentialsResponse;
import io.rookery.protocol.message.AlterUserScramCredentialsResponse.Result;
import io.rookery.protocol.message.Api;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Stores and deletes SCRAM credentials. Each user is changed as a whole or not at all. */
record AlterUsersHandler(StoredCredentials credentials, Executor workers)
        implements Handler<AlterUserScramCredentialsRequest, AlterUserScramCredentialsResponse> {
    private static final int MAX_SALT_BYTES = 1024;

    /** Without an upsertion, it is a deletion. */
    private record Alteration(byte mechanism, Optional<Upsertion> upsertion) {}

    Route route() {
        return Route.of(Api.ALTER_USER_SCRAM_CREDENTIALS, AlterUserScramCredentialsRequest.class)
                .needsOnCluster(ALTER, AlterUsersHandler::refuse)
                .auditedBy(AlterUsersHandler::audit)
                .handledBy(this);
    }

    @Override
    public CompletionStage<AlterUserScramCredentialsResponse> handle(
            Caller caller, AlterUserScramCredentialsRequest request) {
        Map<String, List<Alteration>> byUser = new LinkedHashMap<>();
        request.deletions()
                .forEach(deletion -> byUser.computeIfAbsent(deletion.name(), user -> new ArrayList<>())
                        .add(new Alteration(deletion.mechanism(), Optional.empty())));
        request.upsertions()
                .forEach(upsertion -> byUser.computeIfAbsent(upsertion.name(), user -> new ArrayList<>())
                        .add(new Alteration(upsertion.mechanism(), Optional.of(upsertion))));
        return Stages.all(byUser.entrySet().stream()
                        .map(user -> alter(user.getKey(), user.getValue()))
                        .toList())
                .thenApply(results -> new AlterUserScramCredentialsResponse(0, results));
    }

    private CompletionStage<Result> alter(String user, List<Alteration> alterations) {
        return CompletableFuture.supplyAsync(() -> changes(alterations), workers)
                .thenCompose(changes -> credentials.alter(user, changes))
                .handle((done, failure) -> {
                    ApiError error = ApiErrors.of(failure);
                    return new Result(user, error.code(), error.message());
                });
    }

    private static Map<Scram, Optional<ScramCredential>> changes(List<Alteration> alterations) {
        Map<Scram, Optional<ScramCredential>> changes = new EnumMap<>(Scram.class);
        for (Alteration alteration : alterations) {
            Scram scram = Scram.withId(alteration.mechanism())
                    .orElseThrow(() -> new ApiException(
                            ErrorCode.UNSUPPORTED_SASL_MECHANISM,
                            "The mechanism must be SCRAM-SHA-256 or SCRAM-SHA-512."));
            if (changes.containsKey(scram)) {
                throw new ApiException(
                        ErrorCode.DUPLICATE_RESOURCE,
                        "The request changes the user's " + scram.mechanism() + " credential twice.");
            }
            changes.put(scram, alteration.upsertion().map(upsertion -> credential(scram, upsertion)));
        }
        return changes;
    }

    private static ScramCredential credential(Scram scram, Upsertion given) {
        if (given.iterations() < Scram.MIN_ITERATIONS || given.iterations() > Scram.MAX_ITERATIONS) {
            throw unacceptable(
                    "There must be from %d to %d iterations.".formatted(Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
        }
        if (given.salt().size() == 0 || given.salt().size() > MAX_SALT_BYTES) {
            throw unacceptable("The salt must have from 1 to %d bytes.".formatted(MAX_SALT_BYTES));
        }
        if (given.saltedPassword().size() != scram.hashBytes()) {
            throw unacceptable("The salted password must have %d bytes.".formatted(scram.hashBytes()));
        }
        return scram.credential(given.saltedPassword(), given.salt(), given.iterations());
    }

    private static ApiException unacceptable(String message) {
        return new ApiException(ErrorCode.UNACCEPTABLE_CREDENTIAL, message);
    }

    private static AlterUserScramCredentialsResponse refuse(AlterUserScramCredentialsRequest request, ApiError error) {
        return new AlterUserScramCredentialsResponse(
                0,
                Stream.concat(
                                request.deletions().stream().map(AlterUserScramCredentialsRequest.Deletion::name),
                                request.upsertions().stream().map(AlterUserScramCredentialsRequest.Upsertion::name))
                        .distinct()
                        .map(user -> new AlterUserScramCredentialsResponse.Result(user, error.code(), error.message()))
                        .toList());
    }

    private static Stream<AuditEntry> audit(
            AlterUserScramCredentialsRequest request, AlterUserScramCredentialsResponse response) {
        var set = AuditEntry.index(request.upsertions(), AlterUserScramCredentialsRequest.Upsertion::name);
        return response.results().stream()
                .map(result -> AuditEntry.of(
                        result.errorCode(),
                        "user",
                        result.user(),
                        "password",
                        set.containsKey(result.user()) ? "set" : "deleted"));
    }
}
