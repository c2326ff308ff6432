package dev.quiver.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            java~-Ddb.password=x~Main                              | java '-Ddb.password=***' Main
            java~-Ddb.password=two words&more~Main                 | java '-Ddb.password=***' Main
            app~--api-key~abc123~--verbose                         | app --api-key '***' --verbose
            env~AWS_SECRET_ACCESS_KEY=abc~PGPASSWORD=p~app         | env 'AWS_SECRET_ACCESS_KEY=***' 'PGPASSWORD=***' app
            app~jdbc:x://h/db?user=me&password=abc&ssl=true        | app 'jdbc:x://h/db?user=me&password=***&ssl=true'
            app~-Durl=postgres://me:p@ss@localhost/db              | app '-Durl=postgres://me:***@localhost/db'
            sh~-c~java -Dtoken="a b" Main --secret abc             | sh -c 'java -Dtoken=*** Main --secret ***'
            app~-H~Authorization: Bearer abc                       | app -H 'Authorization: Bearer ***'
            java~-Dpasses=3~-Dmonkey=1~--author~me~-cp~a.jar:b.jar | java -Dpasses=3 -Dmonkey=1 --author me -cp a.jar:b.jar
            """)
    void masksValuesByTheirNames(String words, String shown) {
        Secrets secrets = new Secrets(List.of(words.split("~")));

        assertThat(secrets.command()).isEqualTo(shown);
        assertThat(secrets.any()).isEqualTo(shown.contains("***"));
    }

    @Test
    void aSecretIsMaskedWhereverTheProgramRepeatsIt() {
        assertThat(new Secrets(List.of("app", "--password", "hunter2")).mask("login failed for hunter2"))
                .isEqualTo("login failed for ***");
    }
}
