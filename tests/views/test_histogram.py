from phrasemine_app.views.histogram import chart


def test_resources_that_fall_short_are_left_of_the_line_and_the_others_right():
    drawn = chart([0, 1, 4, 0, 0, 0, 0, 0, 0, 0, 2])
    assert [(bar.item, bar.height, bar.x > drawn.line.x) for bar in drawn.bars] == [
        ("1 resource has 50 to 100 per cent of the fit needed to join", 25, False),
        ("4 resources have 100 to 150 per cent of the fit needed to join", 100, True),
        ("2 resources have at least 500 per cent of the fit needed to join", 50, True),
    ]
    assert drawn.below == 1


def test_no_chart_is_drawn_from_nothing_or_from_a_stored_histogram_of_similarities():
    assert chart([]) is chart([1] * 50) is None
