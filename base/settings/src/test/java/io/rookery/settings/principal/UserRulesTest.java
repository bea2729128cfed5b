package io.rookery.settings.principal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DEFAULT                                                 | CN=Ann,OU=Staff | CN=Ann,OU=Staff
            RULE:^CN=(.*?),OU=Staff$/$1/L , DEFAULT                 | CN=Ann,OU=Staff | ann
            RULE:^CN=(.*?),OU=Staff$/$1/L,DEFAULT                   | CN=Ann,OU=Guest | CN=Ann,OU=Guest
            RULE:^CN=(.*?),OU=(.*)$/$1@$2/U,                        | CN=Ann,OU=Staff | ANN@STAFF
            RULE:^CN=a\\/(.*)$/$1\\/b/                              | CN=a/x          | x/b
            RULE:CN=Ann/ann/                                        | CN=Annette      |
            RULE:^CN=(.*)$/$1/,DEFAULT                              | CN=             |
            """)
    void theFirstRuleThatFitsASubjectNamesItsUser(String rules, String subject, String user) {
        assertThat(SubjectRules.parse(rules).orElseThrow().userFor(subject)).isEqualTo(Optional.ofNullable(user));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DEFAULT                                          | kafka/a.example@HOME | kafka
            DEFAULT                                          | ann@ABROAD           |
            RULE:[1:$1@$0](.*@ABROAD)s/@.*//L,DEFAULT        | Ann@ABROAD           | ann
            RULE:[1:$1@$0](.*@ABROAD)s/@.*//,DEFAULT         | Bob@HOME             | Bob
            RULE:[1:$1],RULE:[2:$2-$1]/U                     | app/east@ABROAD      | EAST-APP
            RULE:[1:$1]s/a/o/                                | banana@HOME          | bonana
            RULE:[1:$1]s/a/o/g/U                             | banana@HOME          | BONONO
            RULE:[1:$1]                                      | $0@HOME              | $0
            RULE:[1:$1@$0],DEFAULT                           | ann@HOME             |
            """)
    void theFirstRuleThatFitsAPrincipalNamesItsUser(String rules, String principal, String user) {
        assertThat(KerberosRules.parse(rules, () -> "HOME").orElseThrow().userFor(principal))
                .isEqualTo(Optional.ofNullable(user));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "default",
                "DEFAULT DEFAULT",
                "RULE:(/x/",
                "RULE:a/$1/",
                "RULE:a/b/X",
                "RULE:[1:$2]",
                "RULE:[1:$1]s/a/$3/"
            })
    void malformedRulesAreFoundBeforeAnybodyLogsIn(String rules) {
        assertThat(KerberosRules.parse(rules)).isEmpty();
        assertThat(SubjectRules.parse(rules)).isEmpty();
    }
}
