package io.rookery.broker.config;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.ALTER_CONFIGS;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;
import static io.rookery.protocol.acl.ResourceType.TOPIC;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.access.Guards;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.AlterConfigsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Guards settings: a topic's by the rights on it, and all others by those on the cluster. */
final class ConfigRoutes {
    private static final byte OF_TOPIC = 2;

    private ConfigRoutes() {}

    static void addTo(Guards guards) {
        guards.add(Api.DESCRIBE_CONFIGS, DescribeConfigsRequest.class, ConfigRoutes::describe);
        guards.add(Api.ALTER_CONFIGS, AlterConfigsRequest.class, ConfigRoutes::replace);
        guards.add(Api.INCREMENTAL_ALTER_CONFIGS, IncrementalAlterConfigsRequest.class, ConfigRoutes::edit);
    }

    private static CompletionStage<DescribeConfigsResponse> describe(
            Access access,
            DescribeConfigsRequest request,
            Function<DescribeConfigsRequest, CompletionStage<DescribeConfigsResponse>> handler) {
        var resources = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, DESCRIBE_CONFIGS, asked.resourceType(), asked.resourceName()));
        return resources.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                DescribeConfigsResponse.DEFAULT,
                response -> new DescribeConfigsResponse(
                        0,
                        resources.withRefusals(
                                response.results(),
                                asked -> new DescribeConfigsResponse.Result(
                                        error(asked.resourceType()),
                                        message(access, DESCRIBE_CONFIGS, asked.resourceType()),
                                        asked.resourceType(),
                                        asked.resourceName(),
                                        List.of()))));
    }

    private static CompletionStage<AlterConfigsResponse> replace(
            Access access,
            AlterConfigsRequest request,
            Function<AlterConfigsRequest, CompletionStage<AlterConfigsResponse>> handler) {
        var resources = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, ALTER_CONFIGS, asked.resourceType(), asked.resourceName()));
        return resources.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                AlterConfigsResponse.DEFAULT,
                response -> new AlterConfigsResponse(
                        0,
                        resources.withRefusals(
                                response.responses(),
                                asked -> new AlterConfigsResponse.Result(
                                        error(asked.resourceType()),
                                        message(access, ALTER_CONFIGS, asked.resourceType()),
                                        asked.resourceType(),
                                        asked.resourceName()))));
    }

    private static CompletionStage<IncrementalAlterConfigsResponse> edit(
            Access access,
            IncrementalAlterConfigsRequest request,
            Function<IncrementalAlterConfigsRequest, CompletionStage<IncrementalAlterConfigsResponse>> handler) {
        var resources = AuthorizedItems.of(
                request.resources(),
                asked -> allows(access, ALTER_CONFIGS, asked.resourceType(), asked.resourceName()));
        return resources.serve(
                allowed -> handler.apply(request.toBuilder().resources(allowed).build()),
                IncrementalAlterConfigsResponse.DEFAULT,
                response -> new IncrementalAlterConfigsResponse(
                        0,
                        resources.withRefusals(
                                response.responses(),
                                asked -> new IncrementalAlterConfigsResponse.Result(
                                        error(asked.resourceType()),
                                        message(access, ALTER_CONFIGS, asked.resourceType()),
                                        asked.resourceType(),
                                        asked.resourceName()))));
    }

    private static boolean allows(Access access, AclOperation operation, byte type, String name) {
        return type == OF_TOPIC ? access.allows(operation, TOPIC, name) : access.allowsOnCluster(operation);
    }

    private static ErrorCode error(byte type) {
        return type == OF_TOPIC ? TOPIC_AUTHORIZATION_FAILED : CLUSTER_AUTHORIZATION_FAILED;
    }

    private static String message(Access access, AclOperation operation, byte type) {
        return access.lacks(operation, type == OF_TOPIC ? TOPIC : CLUSTER);
    }
}
