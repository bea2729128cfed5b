package io.rookery.broker.access;

import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.ALTER_CONFIGS;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static java.util.Objects.requireNonNullElse;

import io.rookery.api.route.AuthorizedItems;
import io.rookery.security.acl.AclRoutes;
import io.rookery.security.quota.AlterClientQuotasHandler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.AlterClientQuotasResponse;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.protocol.message.AlterUserScramCredentialsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import io.rookery.protocol.message.DescribeClientQuotasRequest;
import io.rookery.protocol.message.DescribeClientQuotasResponse;
import io.rookery.protocol.message.DescribeClusterRequest;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.DescribeUserScramCredentialsRequest;
import io.rookery.protocol.message.DescribeUserScramCredentialsResponse;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.ListPartitionReassignmentsResponse;
import java.util.List;
import java.util.stream.Stream;

/** Guards the administration of the cluster as a whole. */
final class ClusterGuards {
    private ClusterGuards() {}

    static void addTo(Guards guards) {
        guards.add(
                Api.DESCRIBE_CLUSTER,
                DescribeClusterRequest.class,
                (access, request, handler) -> handler.apply(request)
                        .thenApply(response -> response.toBuilder()
                                .clusterAuthorizedOperations(
                                        access.narrowOnCluster(response.clusterAuthorizedOperations()))
                                .build()));
        addPlacement(guards);
        addSecurity(guards);
    }

    private static void addPlacement(Guards guards) {
        guards.requireOnCluster(ALTER, Api.ELECT_LEADERS, ElectLeadersRequest.class, ClusterGuards::refuse);
        guards.requireOnCluster(
                ALTER,
                Api.ALTER_PARTITION_REASSIGNMENTS,
                AlterPartitionReassignmentsRequest.class,
                (request, error) ->
                        new AlterPartitionReassignmentsResponse(0, error.code(), error.message(), List.of()));
        guards.requireOnCluster(
                DESCRIBE,
                Api.LIST_PARTITION_REASSIGNMENTS,
                ListPartitionReassignmentsRequest.class,
                (request, error) ->
                        new ListPartitionReassignmentsResponse(0, error.code(), error.message(), List.of()));
        guards.requireOnCluster(
                ALTER, Api.ALTER_REPLICA_LOG_DIRS, AlterReplicaLogDirsRequest.class, ClusterGuards::refuse);
        // The controller asks for the history, with no more rights than a broker must have.
        guards.require(
                Api.DESCRIBE_LOG_DIRS,
                DescribeLogDirsRequest.class,
                (access, request) -> (request.withHistory() && access.holdsOnCluster(AclOperation.CLUSTER_ACTION))
                        || access.allowsOnCluster(DESCRIBE),
                request -> DescribeLogDirsResponse.builder()
                        .errorCode(ErrorCode.CLUSTER_AUTHORIZATION_FAILED)
                        .build());
    }

    private static void addSecurity(Guards guards) {
        guards.requireOnCluster(
                DESCRIBE,
                Api.DESCRIBE_ACLS,
                DescribeAclsRequest.class,
                (request, error) -> new DescribeAclsResponse(0, error.code(), error.message(), List.of()));
        guards.requireOnCluster(ALTER, Api.CREATE_ACLS, CreateAclsRequest.class, AclRoutes::refuse);
        guards.requireOnCluster(ALTER, Api.DELETE_ACLS, DeleteAclsRequest.class, AclRoutes::refuse);
        guards.requireOnCluster(
                DESCRIBE_CONFIGS,
                Api.DESCRIBE_CLIENT_QUOTAS,
                DescribeClientQuotasRequest.class,
                (request, error) -> new DescribeClientQuotasResponse(0, error.code(), error.message(), null));
        guards.requireOnCluster(
                ALTER_CONFIGS,
                Api.ALTER_CLIENT_QUOTAS,
                AlterClientQuotasRequest.class,
                (request, error) -> new AlterClientQuotasResponse(
                        0,
                        AuthorizedItems.each(
                                request.entries(), entry -> AlterClientQuotasHandler.result(entry, error))));
        guards.requireOnCluster(
                DESCRIBE,
                Api.DESCRIBE_USER_SCRAM_CREDENTIALS,
                DescribeUserScramCredentialsRequest.class,
                (request, error) ->
                        new DescribeUserScramCredentialsResponse(0, error.code(), error.message(), List.of()));
        guards.requireOnCluster(
                ALTER, Api.ALTER_USER_SCRAM_CREDENTIALS, AlterUserScramCredentialsRequest.class, ClusterGuards::refuse);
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

    private static ElectLeadersResponse refuse(ElectLeadersRequest request, ApiError error) {
        return new ElectLeadersResponse(
                0,
                error.code(),
                AuthorizedItems.each(
                        requireNonNullElse(request.topicPartitions(), List.of()),
                        topic -> new ElectLeadersResponse.Topic(
                                topic.topic(),
                                AuthorizedItems.each(
                                        topic.partitions(),
                                        index -> new ElectLeadersResponse.Partition(
                                                index, error.code(), error.message())))));
    }

    private static AlterReplicaLogDirsResponse refuse(AlterReplicaLogDirsRequest request, ApiError error) {
        return new AlterReplicaLogDirsResponse(
                0,
                request.dirs().stream()
                        .flatMap(directory -> directory.topics().stream())
                        .map(topic -> new AlterReplicaLogDirsResponse.Topic(
                                topic.name(),
                                AuthorizedItems.each(
                                        topic.partitions(),
                                        index -> new AlterReplicaLogDirsResponse.Partition(index, error.code()))))
                        .toList(),
                AuthorizedItems.each(
                        request.strayLogs(),
                        stray ->
                                new AlterReplicaLogDirsResponse.StrayLog(stray.path(), error.code(), error.message())));
    }
}
