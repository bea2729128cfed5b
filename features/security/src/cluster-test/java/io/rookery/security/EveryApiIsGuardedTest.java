package io.rookery.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Sends every version of every served API as a user without rights. A new API is walked without being listed. */
class EveryApiIsGuardedTest {
    private static final Set<Api> BEFORE_LOGIN = Set.of(Api.API_VERSIONS, Api.SASL_HANDSHAKE, Api.SASL_AUTHENTICATE);
    /** These are not refused, but tell only what the sender may know. */
    private static final Set<Api> FILTERED = Set.of(
            Api.LIST_GROUPS,
            Api.LIST_TRANSACTIONS,
            Api.DESCRIBE_CLUSTER,
            Api.GET_TELEMETRY_SUBSCRIPTIONS,
            Api.PUSH_TELEMETRY);

    /** These refuse whoever has not logged in, as the guest has not. DelegationTokenTest has their rights. */
    private static final Set<Api> NEED_LOGIN = Set.of(
            Api.CREATE_DELEGATION_TOKEN,
            Api.RENEW_DELEGATION_TOKEN,
            Api.EXPIRE_DELEGATION_TOKEN,
            Api.DESCRIBE_DELEGATION_TOKEN);

    private static final String NAME = "secret";
    private static final int FIRST_FETCH_WITH_BATCHES = 4;
    private static final int FIRST_LOG_DIRS_WITH_ERROR = 3;

    private final GuardedCluster guarded = new GuardedCluster().start(1);
    private Uuid topicId = Uuid.ZERO;

    @Test
    void anAuthorizerWithdrawsNoApi() {
        SimulatedClient ofOpenCluster = new SimulatedCluster(1).start(1).newClient();

        assertThat(advertised(guarded.guest)).containsExactlyElementsOf(advertised(ofOpenCluster));
    }

    @Test
    void aUserWithoutRightsIsRefusedEverythingAndChangesNothing() throws ReflectiveOperationException {
        TopicPartition secret = guarded.operator.create(NAME, List.of(1));
        guarded.operator.produce(1, secret, 1, "kept");
        topicId = guarded.operator.metadata(1).topics().get(0).topicId();
        guarded.operator.call(1, FindCoordinatorRequest.builder().key(NAME).build(), 0);
        guarded.cluster.simulation.runFor(1000);
        guarded.operator.call(
                1,
                ((OffsetCommitRequest) filled(OffsetCommitRequest.class))
                        .toBuilder().memberId("").groupInstanceId(null).build());
        assertThat(guarded.operator.call(1, ListGroupsRequest.DEFAULT).groups()).hasSize(1);
        MetadataResponse before = guarded.operator.metadata(1);

        var softly = new SoftAssertions();
        Stream<ApiVersionsResponse.ApiRange> own = Stream.of(Api.values())
                .filter(api -> !api.isKafkas())
                .map(api -> new ApiVersionsResponse.ApiRange(api.key(), api.minVersion(), api.maxVersion()));
        for (var range : Stream.concat(advertised(guarded.guest).stream(), own).toList()) {
            Api api = Api.of(range.apiKey()).orElseThrow();
            int first = api == Api.FETCH ? FIRST_FETCH_WITH_BATCHES : range.minVersion();
            for (int version = first; version <= range.maxVersion() && !BEFORE_LOGIN.contains(api); version++) {
                String answer = guarded.guest.call(1, request(api), version).toString();
                if (FILTERED.contains(api)) {
                    softly.assertThat(answer.replaceAll("unknownStateFilters=\\[\\w*]", ""))
                            .as("%s %d", api, version)
                            .doesNotContain(NAME);
                } else if (NEED_LOGIN.contains(api)) {
                    softly.assertThat(answer)
                            .as("%s %d", api, version)
                            .contains("DELEGATION_TOKEN_REQUEST_NOT_ALLOWED");
                } else if (api == Api.DESCRIBE_LOG_DIRS && version < FIRST_LOG_DIRS_WITH_ERROR) {
                    softly.assertThat(answer).as("%s %d", api, version).contains("results=[]");
                } else {
                    softly.assertThat(answer).as("%s %d", api, version).contains("_AUTHORIZATION_FAILED");
                }
            }
        }

        softly.assertAll();
        assertThat(guarded.operator.metadata(1)).isEqualTo(before);
        assertThat(guarded.operator.read(1, secret)).containsExactly("kept");
    }

    private static List<ApiVersionsResponse.ApiRange> advertised(SimulatedClient client) {
        return client.call(1, ApiVersionsRequest.DEFAULT, 0).apiKeys();
    }

    private Request<?> request(Api api) throws ReflectiveOperationException {
        String name = Stream.of(api.name().split("_"))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining("", Api.class.getPackageName() + ".", "Request"));
        return (Request<?>) filled(Class.forName(name));
    }

    /** Each list has one item, each text and id names what exists, and the rest is as by default. */
    private Object filled(Class<?> struct) throws ReflectiveOperationException {
        Object builder = struct.getMethod("builder").invoke(null);
        for (RecordComponent field : struct.getRecordComponents()) {
            Object value =
                    switch (field.getName()) {
                        case "acks" -> (short) 1;
                        case "topicId" -> struct == MetadataRequest.Topic.class ? Uuid.ZERO : topicId;
                        case "forgottenTopicsData" -> List.of();
                        default -> value(field.getGenericType());
                    };
            if (value != null) {
                builder.getClass().getMethod(field.getName(), field.getType()).invoke(builder, value);
            }
        }
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private @Nullable Object value(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType list) {
            return Stream.ofNullable(value(list.getActualTypeArguments()[0])).toList();
        }
        Class<?> plain = (Class<?>) type;
        return switch (plain.getSimpleName()) {
            case "String" -> NAME;
            case "Integer" -> 0;
            case "Records" -> new Records.InBuffer(TestBatches.at(guarded.cluster.simulation.wallMillis(), "forged"));
            default -> plain.getPackageName().equals(Api.class.getPackageName()) ? filled(plain) : null;
        };
    }
}
