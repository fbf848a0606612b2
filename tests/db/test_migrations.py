from eigenregions.db.schema import MIGRATIONS


def test_no_two_migrations_share_a_number():
    numbers = [int(path.name[:3]) for path in MIGRATIONS.glob("*.sql")]
    assert len(set(numbers)) == len(numbers) > 6
