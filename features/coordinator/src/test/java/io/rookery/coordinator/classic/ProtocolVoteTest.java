package io.rookery.coordinator.classic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolVoteTest {
    @ParameterizedTest
    @CsvSource({"b, true", "ab, true", "bd, true", "a, false", "ac, false", "d, false"})
    void anOfferNeedsAProtocolThatEveryMemberHas(String names, boolean admitted) {
        assertThat(ProtocolVote.admits(offer(names), Stream.of(offer("ab"), offer("bc"))))
                .isEqualTo(admitted);
    }

    @Test
    void aJoinLooksAtOneOfManyMembersThatOfferTheSame() {
        var looks = new AtomicInteger();
        Stream<List<Protocol>> members = Stream.generate(() -> {
                    looks.incrementAndGet();
                    return offer("ab");
                })
                .limit(1000);

        assertThat(ProtocolVote.admits(offer("ab"), members)).isTrue();
        assertThat(looks).hasValue(1);
    }

    private static List<Protocol> offer(String names) {
        return names.chars()
                .mapToObj(name -> new Protocol(Character.toString(name), Bytes.EMPTY))
                .toList();
    }
}
