package io.rookery.security.login;

import static io.rookery.protocol.acl.AclOperation.DESCRIBE;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeUserScramCredentialsRequest;
import io.rookery.protocol.message.DescribeUserScramCredentialsResponse;
import io.rookery.protocol.message.DescribeUserScramCredentialsResponse.Credential;
import io.rookery.protocol.message.DescribeUserScramCredentialsResponse.Result;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.UserStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** Tells which mechanisms users have. It asks ZooKeeper, so every broker knows of a change once that is confirmed. */
record DescribeUsersHandler(Registry registry)
        implements Handler<DescribeUserScramCredentialsRequest, DescribeUserScramCredentialsResponse> {
    Route route() {
        return Route.of(Api.DESCRIBE_USER_SCRAM_CREDENTIALS, DescribeUserScramCredentialsRequest.class)
                .needsOnCluster(
                        DESCRIBE,
                        (request, error) ->
                                new DescribeUserScramCredentialsResponse(0, error.code(), error.message(), List.of()))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeUserScramCredentialsResponse> handle(
            Caller caller, DescribeUserScramCredentialsRequest request) {
        var store = new UserStore(registry);
        Map<String, Integer> mentions = new LinkedHashMap<>();
        if (request.users() != null) {
            request.users().forEach(user -> mentions.merge(user.name(), 1, Integer::sum));
        }
        // Only users that exist are read, so that a request of many names costs ZooKeeper no more than one for all.
        return registry.catchUp()
                .thenCompose(caughtUp -> store.names())
                .thenCompose(all -> new StoredCredentials(store)
                        .read(
                                mentions.isEmpty()
                                        ? all
                                        : all.stream()
                                                .filter(mentions::containsKey)
                                                .toList())
                        .thenApply(found -> mentions.isEmpty()
                                ? all.stream()
                                        .map(user -> describe(user, 1, found))
                                        .filter(result -> result.errorCode() == ErrorCode.NONE)
                                        .toList()
                                : mentions.entrySet().stream()
                                        .map(user -> describe(user.getKey(), user.getValue(), found))
                                        .toList()))
                .thenApply(results -> new DescribeUserScramCredentialsResponse(0, ErrorCode.NONE, null, results));
    }

    private static Result describe(String user, int mentions, Map<Scram, Map<String, ScramCredential>> found) {
        if (mentions > 1) {
            return new Result(user, ErrorCode.DUPLICATE_RESOURCE, "The request names this user twice.", List.of());
        }
        List<Credential> credentials = found.entrySet().stream()
                .flatMap(scram -> Stream.ofNullable(scram.getValue().get(user))
                        .map(credential -> new Credential(scram.getKey().id(), credential.iterations())))
                .toList();
        return credentials.isEmpty()
                ? new Result(user, ErrorCode.RESOURCE_NOT_FOUND, "There is no such SCRAM user.", List.of())
                : new Result(user, ErrorCode.NONE, null, credentials);
    }
}
