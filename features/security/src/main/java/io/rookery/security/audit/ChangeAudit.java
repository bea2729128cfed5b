package io.rookery.security.audit;

import static java.util.Objects.requireNonNull;

import io.rookery.api.route.AuditEntry;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.OffsetDeleteRequest;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Knows the requests that change a cluster, and puts each of their items into the audit log. */
public final class ChangeAudit {
    private final AuditLog log;
    private final Map<Api, BiFunction<Request<?>, Response, Stream<AuditEntry>>> readers = new EnumMap<>(Api.class);

    public ChangeAudit(AuditLog log) {
        this.log = log;
        add(Api.CREATE_TOPICS, CreateTopicsRequest.class, DataChanges::createdTopics);
        add(Api.DELETE_TOPICS, DeleteTopicsRequest.class, (request, response) -> DataChanges.deletedTopics(response));
        add(Api.CREATE_PARTITIONS, CreatePartitionsRequest.class, DataChanges::grownTopics);
        add(
                Api.DELETE_RECORDS,
                DeleteRecordsRequest.class,
                (request, response) -> DataChanges.deletedRecords(response));
        add(Api.DELETE_GROUPS, DeleteGroupsRequest.class, (request, response) -> DataChanges.deletedGroups(response));
        add(Api.OFFSET_DELETE, OffsetDeleteRequest.class, DataChanges::deletedOffsets);
        add(Api.ALTER_CONFIGS, AlterConfigsRequest.class, ClusterChanges::replacedSettings);
        add(Api.INCREMENTAL_ALTER_CONFIGS, IncrementalAlterConfigsRequest.class, ClusterChanges::editedSettings);
        add(Api.ALTER_PARTITION_REASSIGNMENTS, AlterPartitionReassignmentsRequest.class, ClusterChanges::moves);
        add(
                Api.ALTER_REPLICA_LOG_DIRS,
                AlterReplicaLogDirsRequest.class,
                (request, response) ->
                        Stream.concat(ClusterChanges.diskMoves(response), DataChanges.strayLogs(request, response)));
        add(Api.ELECT_LEADERS, ElectLeadersRequest.class, ClusterChanges::elections);
        add(Api.CREATE_ACLS, CreateAclsRequest.class, AccessChanges::createdAcls);
        add(Api.DELETE_ACLS, DeleteAclsRequest.class, (request, response) -> AccessChanges.deletedAcls(response));
        add(Api.ALTER_CLIENT_QUOTAS, AlterClientQuotasRequest.class, AccessChanges::quotas);
        add(Api.ALTER_USER_SCRAM_CREDENTIALS, AlterUserScramCredentialsRequest.class, AccessChanges::passwords);
    }

    public boolean covers(Api api) {
        return readers.containsKey(api);
    }

    public <R extends Response> void record(RequestContext call, Request<R> request, R response) {
        requireNonNull(readers.get(request.api()))
                .apply(request, response)
                .forEach(change -> log.changed(call, change.outcome(), change.details()));
    }

    @SuppressWarnings("unchecked") // The signature of record ties a response to its request.
    private <Q extends Request<R>, R extends Response> void add(
            Api api, Class<Q> type, BiFunction<Q, R, Stream<AuditEntry>> reader) {
        readers.put(api, (request, response) -> reader.apply(type.cast(request), (R) response));
    }
}
