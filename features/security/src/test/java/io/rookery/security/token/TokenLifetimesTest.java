package io.rookery.security.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Principal;
import io.rookery.registry.tokens.DelegationToken;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenLifetimesTest {
    private static final Principal ANN = Principal.user("ann");
    private static final TokenLifetimes RULES = new TokenLifetimes(100, 700);
    private static final DelegationToken TOKEN = RULES.issue("id", ANN, ANN, List.of(), -1, 1000);

    @ParameterizedTest
    @CsvSource({"-1, 1100, 1700", "0, 1100, 1700", "50, 1050, 1050", "9223372036854775807, 1100, 1700"})
    void aNewTokenKeepsToTheBrokersLimits(long wanted, long expiry, long max) {
        DelegationToken token = RULES.issue("id", ANN, ANN, List.of(), wanted, 1000);

        assertThat(List.of(token.expiryMillis(), token.maxMillis())).containsExactly(expiry, max);
    }

    @ParameterizedTest
    @CsvSource({"-1, 1150", "0, 1050", "300, 1350", "9223372036854775807, 1700"})
    void aRenewalCountsFromNowAndStopsAtTheMaximum(long period, long expiry) {
        assertThat(RULES.renew(TOKEN, ANN, period, 1050).expiryMillis()).isEqualTo(expiry);
    }

    @Test
    void anExpiredTokenCanOnlyBeDeleted() {
        assertThatThrownBy(() -> RULES.renew(TOKEN, ANN, -1, 1101)).hasMessageContaining("has expired");
        assertThatThrownBy(() -> RULES.expire(TOKEN, ANN, 500, 1101)).hasMessageContaining("has expired");
        assertThat(RULES.expire(TOKEN, ANN, -1, 1101)).isEmpty();
    }

    @Test
    void thePasswordIsTheOneThatKafkaDerives() {
        assertThat(new TokenPasswords("the-secret")
                        .hmac("AAAAAAAAAAEAAAAAAAAAAg")
                        .toArray())
                .asBase64Encoded()
                .isEqualTo("QXW+IqMMFnMPxBRxqI27OgguZI+90Yk/7YqOpHfIMf5StMnJTUEywdM6TfJ3MdtMvnCJGUdyQzXIMkiQqNr5Sg==");
    }
}
