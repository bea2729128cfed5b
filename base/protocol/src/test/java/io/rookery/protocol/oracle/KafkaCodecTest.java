package io.rookery.protocol.oracle;

import static io.rookery.protocol.oracle.Reflection.call;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.RequestHeader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every version of every message, against Kafka 3.9, or against a newer release where that lacks the version. */
class KafkaCodecTest {
    private static final int ROUNDS = 30;
    private static final int ROUNDS_WITH_UNKNOWN_TAGS = 5;
    private static final KafkaRelease KAFKA = KafkaRelease.onClassPath();
    private static final KafkaRelease NEWER_KAFKA = KafkaRelease.newer();

    static Stream<Case> cases() {
        return Stream.of(Api.values()).filter(Api::isKafkas).flatMap(Case::of);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void bothReadWhatEitherWrites(Case which) {
        // Only the newer release knows the defaults of its new fields, so it judges such an API's old versions too.
        boolean isNewer =
                !KAFKA.versions(which.api()).contains((int) which.api().maxVersion());
        List<Oracle> oracles = (isNewer ? Stream.of(KAFKA, NEWER_KAFKA) : Stream.of(KAFKA))
                .filter(kafka -> kafka.versions(which.api()).contains((int) which.version()))
                .map(kafka -> new Oracle(which, kafka))
                .toList();
        assertThat(oracles).isNotEmpty();
        oracles.forEach(oracle -> compare(which, oracle));
    }

    private static void compare(Case which, Oracle oracle) {
        RandomValues values = which.values();
        var ours = new RandomMessages(values);
        var theirs = new RandomKafkaMessages(oracle.kafka(), which.version(), values, false);
        for (int round = 0; round < ROUNDS; round++) {
            oracle.assertAgreement(which.write(ours.of(which)));
            oracle.assertAgreement(oracle.write(oracle.header(), theirs.fill(oracle.emptyBody())));
        }
        if (which.api().isFlexible(which.version())) {
            var tagging = new RandomKafkaMessages(oracle.kafka(), which.version(), values, true);
            for (int round = 0; round < ROUNDS_WITH_UNKNOWN_TAGS; round++) {
                Object header = oracle.header();
                if (oracle.headerVersion() > 0) {
                    tagging.addUnknownTags(header);
                }
                byte[] frame = oracle.write(header, tagging.fill(oracle.emptyBody()));
                FieldComparison.assertSame(which.toString(), oracle.readByRookery(frame), oracle.readByKafka(frame));
            }
        }
    }

    static Stream<Api> kafkasApis() {
        return Stream.of(Api.values()).filter(Api::isKafkas);
    }

    @ParameterizedTest
    @MethodSource("kafkasApis")
    void anApiHasKafkasNameAndAtLeastItsVersions(Api api) {
        List<Integer> versions = IntStream.rangeClosed(api.minVersion(), api.maxVersion())
                .boxed()
                .toList();
        List<Integer> older = KAFKA.versions(api);

        assertThat(versions.containsAll(older))
                .as("%s covers %s", versions, older)
                .isTrue();
        assertThat(versions)
                .isSubsetOf(Stream.concat(older.stream(), NEWER_KAFKA.versions(api).stream())
                        .toList());
        // An API that has gained versions may also have gained a new name.
        assertThat((older.contains((int) api.maxVersion()) ? KAFKA : NEWER_KAFKA).ask(api, "name"))
                .isEqualTo(api.name());
    }

    @Test
    void errorsHaveKafkasCodesAndNames() {
        Map<Object, Object> names = Stream.of(NEWER_KAFKA.constants("protocol.Errors"))
                .collect(Collectors.toMap(error -> call(error, "code"), error -> call(error, "name")));

        for (ErrorCode error : ErrorCode.values()) {
            assertThat(names).containsEntry(error.code(), error.name());
            assertThat(ErrorCode.of(error.code())).isSameAs(error);
        }
        assertThat(ErrorCode.of(Short.MAX_VALUE)).isSameAs(ErrorCode.UNKNOWN_SERVER_ERROR);
    }

    @ParameterizedTest
    @EnumSource
    void anErrorIsRetriableIfKafkasIs(Errors error) {
        assertThat(ErrorCode.of(error.code()).code()).isEqualTo(error.code());
        assertThat(ErrorCode.of(error.code()).isRetriable()).isEqualTo(error.exception() instanceof RetriableException);
    }

    private record Oracle(Case which, KafkaRelease kafka) {
        /** Both read the same fields from the frame, and write the same frame again. */
        void assertAgreement(byte[] frame) {
            Message ours = readByRookery(frame);
            Object theirs = readByKafka(frame);
            FieldComparison.assertSame(which.toString(), ours, theirs);
            assertThat(which.write(ours))
                    .as("%s as Rookery writes %s", which, theirs)
                    .isEqualTo(frame);
            assertThat(write(header(), theirs))
                    .as("%s as Kafka writes %s", which, ours)
                    .isEqualTo(frame);
        }

        Message readByRookery(byte[] frame) {
            ByteBuf bytes = Unpooled.wrappedBuffer(frame);
            if (which.isRequest()) {
                assertThat(RequestHeader.read(bytes.slice()))
                        .isEqualTo(new RequestHeader(
                                which.api(),
                                which.version(),
                                Case.CORRELATION_ID,
                                headerVersion() == 0 ? null : Case.CLIENT_ID));
            }
            Message message = which.read(bytes);
            assertThat(bytes.readableBytes())
                    .as("bytes of %s that Rookery left", which)
                    .isZero();
            return message;
        }

        Object readByKafka(byte[] frame) {
            var bytes = ByteBuffer.wrap(frame);
            kafka.read(header(), bytes, headerVersion());
            return kafka.read(emptyBody(), bytes, which.version());
        }

        byte[] write(Object header, Object body) {
            return ByteBufUtil.getBytes(
                    Unpooled.wrappedBuffer(kafka.write(header, headerVersion()), kafka.write(body, which.version())));
        }

        Object header() {
            Object header =
                    kafka.create(which.isRequest() ? "message.RequestHeaderData" : "message.ResponseHeaderData");
            call(header, "setCorrelationId", Case.CORRELATION_ID);
            if (which.isRequest()) {
                call(header, "setRequestApiKey", which.api().key());
                call(header, "setRequestApiVersion", which.version());
                call(header, "setClientId", Case.CLIENT_ID);
            }
            return header;
        }

        short headerVersion() {
            return (short) kafka.ask(
                    which.api(), which.isRequest() ? "requestHeaderVersion" : "responseHeaderVersion", which.version());
        }

        Object emptyBody() {
            return kafka.ask(which.api(), which.isRequest() ? "newRequest" : "newResponse");
        }
    }
}
