"""The glossary: concepts hold terms, terms retrieve resources, and resources define terms."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from phrasemine_app.engine.concepts.headwords import LONGEST
from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import ExactCharField
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.topics import PHRASE_LENGTH, Topic


class Concept(models.Model):
    """A node of a course's concept hierarchy."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="concepts", db_index=False)
    number = models.IntegerField()
    """The engine's name for it, and its address."""
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    heads = models.JSONField(default=list)
    """The numbers of the terms, at or below it, whose texts make its label."""
    label = models.TextField(_("label"), blank=True)
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="+")
    """For a broad concept, a topic with much the same resources."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_concept_number")
        ]
        indexes = [models.Index(fields=["course", "parent"], name="phrasemine_subconcepts")]
        verbose_name = _("concept")
        verbose_name_plural = _("concepts")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("phrasemine:concept", args=[self.course.slug, self.number])

    @property
    def title(self) -> str:
        """The name that pages show: its topic's while all learners see that, or else its label."""
        topic = self.topic
        is_shown = topic and topic.size and not (topic.retired or topic.concealed)
        if topic and is_shown and (topic.name or topic.label):
            return topic.title
        others, _comma, last = self.label.rpartition(", ")
        name = f"{others} & {last}" if others else last
        # "pH" and "mRNA" keep their case.
        is_lower = name.partition(" ")[0].islower()
        return (name[0].upper() + name[1:] if is_lower else name) or gettext("Untitled concept")


class FormerConcept(models.Model):
    """A concept that is no more. Its address leads to the concept that now has its terms."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    number = models.IntegerField()
    broad = models.BooleanField()
    terms = models.JSONField()
    """Checksums of some of its terms, heads first. Their words may since have been deleted."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_former_concept")
        ]


class Term(models.Model):
    """A word or phrase of one concept. Its text is blank while it has no source to show it by."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="terms", db_index=False)
    number = models.IntegerField()
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="terms")
    text = models.CharField(_("text"), max_length=PHRASE_LENGTH, blank=True)
    headword = ExactCharField(max_length=LONGEST, blank=True)
    """Its text as the glossary files it."""
    sources = models.JSONField(default=list)
    is_key = models.BooleanField(default=True)
    """The glossary lists it even with no definition: see `TermState`."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_term_number")
        ]
        indexes = [models.Index(fields=["course", "headword"], name="phrasemine_terms_a_to_z")]

    def __str__(self) -> str:
        return self.text


class Mention(models.Model):
    """A link from a term to a resource that it retrieves."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="mentions")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="mentions")


class Definition(models.Model):
    """A resource's own words that define a term. Only those who may see it are shown them."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="definitions", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="definitions")
    headword = ExactCharField(max_length=LONGEST)
    term = models.CharField(max_length=LONGEST)
    text = models.TextField()
    place = models.CharField(max_length=50, blank=True)
    """Where it is in its file, as a URL fragment such as `page=12`."""
    marked = models.BooleanField()
    """The author marked the term, in a glossary or by emphasis."""
    score = models.FloatField()
    """The highest of a term's definitions is the one to show."""

    class Meta:
        indexes = [models.Index(fields=["course", "headword"], name="phrasemine_defined_a_to_z")]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        """Return the address of its resource, opened with the definition marked."""
        is_gloss = self.term.lower() not in self.text.lower()
        near = f"{self.term} {self.text}" if is_gloss else self.text
        return self.resource.url_marking([self.term], near, self.place)
